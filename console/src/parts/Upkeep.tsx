import { Button } from "@mantine/core";
import { modals } from "@mantine/modals";
import { notifications } from "@mantine/notifications";
import { useNavigate } from "react-router";
import { useIsAdmin } from "../api/hooks";
import { Action } from "./Action";
import { FormLink } from "./layout";
import { Deleting, Resetting } from "./Removal";

interface Props {
  name: string;
  /** In the API, and of its page too. */
  url: string;
  /** Only jobs, layers and loads have one, and only they have data. */
  state?: string;
  /** What deleting it does. */
  deleting: string;
}

/** Pause or resume, edit, reset and delete. */
export function Upkeep({ name, url, state, deleting }: Props) {
  const navigate = useNavigate();
  const paused = state === "paused";
  const leave = () => navigate(url.slice(0, url.lastIndexOf("/")));
  const announce = () => notifications.show({ color: "green", message: `${name} has been reset.` });
  const askToReset = () =>
    modals.open({ title: `Reset ${name}?`, size: "xl", children: <Resetting url={url} done={announce} /> });
  const askToDelete = () =>
    modals.open({
      title: `Delete ${name}?`,
      size: state ? "xl" : "md",
      children: <Deleting url={url} effect={deleting} hasData={!!state} done={leave} />,
    });
  return useIsAdmin() ? (
    <>
      {state && (
        <Action url={`${url}/${paused ? "resume" : "pause"}`} done={paused ? "Resumed." : "Paused."}>
          {paused ? "Resume" : "Pause"}
        </Action>
      )}
      <FormLink to={`${url}/edit`}>Edit</FormLink>
      {state && (
        <Button variant="default" onClick={askToReset}>
          Reset
        </Button>
      )}
      <Button variant="default" onClick={askToDelete}>
        Delete
      </Button>
    </>
  ) : null;
}
