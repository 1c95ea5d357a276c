import { Select, SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useGet } from "../api/hooks";
import type { Question } from "../api/types";
import { duration } from "../format";
import { Grid } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { Section } from "../parts/layout";
import { timedSql } from "../sql/timedSql";

const LEVELS = ["raw", "silver", "gold"] as const;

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
        <SimpleGrid cols={{ base: 1, md: all.length }}>
          {all.map(({ level, seconds, result }) => (
            <Section key={level} title={`From ${level}, in ${duration(seconds)}`}>
              <Grid of={result} />
            </Section>
          ))}
        </SimpleGrid>
      )}
    </Loaded>
  );
}

function titleOf({ by }: Question): string {
  return by.length ? `By ${by.join(", ")}` : "In total";
}
