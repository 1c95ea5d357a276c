import type { Event } from "../api/types";
import { time } from "../format";
import { GROWING, ListAt, Unbroken } from "./List";
import { State } from "./layout";

export function Events({ url }: { url: string }) {
  return (
    <ListAt<Event>
      url={url + GROWING}
      live
      empty="Nothing has been recorded yet."
      columns={[
        ["Time", (event) => <Unbroken>{time(event.at)}</Unbroken>],
        ["Level", (event) => <State of={event.level} />],
        ["Table", (event) => event.table],
        ["Message", (event) => event.message],
      ]}
    />
  );
}
