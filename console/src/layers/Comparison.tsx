import { Alert, Select, SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useGet } from "../api/hooks";
import type { Question, Rows } from "../api/types";
import { cellText, duration } from "../format";
import { Grid } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";
import { Section } from "../parts/layout";
import { timedSql } from "../sql/timedSql";

const LEVELS = ["raw", "silver", "gold"] as const;

/** Sums of floats depend on the order in which they are added. */
const FLOAT_TOLERANCE = 1e-9;

/** One question, asked of the raw tables, silver and gold. */
export function Comparison({ url }: { url: string }) {
  const [chosen, choose] = useState<string | null>(null);
  return (
    <Loaded query={useGet<Question[]>(`${url}/questions`)}>
      {(questions) => {
        const question = questions.find((each) => titleOf(each) === chosen) ?? questions[0];
        return (
          question && (
            <>
              <Select
                label="Question"
                maw={320}
                data={questions.map(titleOf)}
                value={titleOf(question)}
                onChange={choose}
              />
              <Answers question={question} />
            </>
          )
        );
      }}
    </Loaded>
  );
}

function Answers({ question }: { question: Question }) {
  const answers = useQuery({
    queryKey: ["compare", question],
    // One at a time, so that the timings do not disturb each other.
    queryFn: async ({ signal }) => {
      const all = [];
      for (const level of LEVELS) {
        const sql = question[level];
        if (sql) all.push({ level, ...(await timedSql(sql, signal)) });
      }
      return all;
    },
  });
  return (
    <Loaded query={answers}>
      {(all) => (
        <>
          {agree(all.map(({ result }) => result)) ? (
            <Alert color="green">The answers are the same.</Alert>
          ) : (
            <Alert color="orange">
              The answers differ. If the source is changing, the layer may be a commit behind: press Refresh now.
            </Alert>
          )}
          <SimpleGrid cols={{ base: 1, md: all.length }}>
            {all.map(({ level, seconds, result }) => (
              <Section key={level} title={`From ${level}, in ${duration(seconds)}`}>
                <Grid of={result} />
              </Section>
            ))}
          </SimpleGrid>
        </>
      )}
    </Loaded>
  );
}

function agree([first, ...others]: Rows[]): boolean {
  const expected = first?.rows.flat() ?? [];
  const isFloat = (place: number) => first?.columns[place % first.columns.length]?.type.includes("Float");
  const same = (cell: unknown, place: number) => {
    const wanted = expected[place];
    return isFloat(place) && typeof cell === "number" && typeof wanted === "number"
      ? Math.abs(cell - wanted) <= FLOAT_TOLERANCE * Math.abs(wanted)
      : cellText(cell) === cellText(wanted);
  };
  return others.map(({ rows }) => rows.flat()).every((cells) => cells.length === expected.length && cells.every(same));
}

function titleOf({ by }: Question): string {
  return by.length ? `By ${by.join(", ")}` : "In total";
}
