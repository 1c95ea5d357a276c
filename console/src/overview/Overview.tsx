import { Box, Group, Paper, Stepper, Text } from "@mantine/core";
import { Link } from "react-router";
import { useGet } from "../api/hooks";
import type { Connection, Job, Layer, Load } from "../api/types";
import { duration } from "../format";
import { Failure, Loaded } from "../parts/Loaded";
import { FormLink, Page, Section, State, TextLink } from "../parts/layout";
import { type PlacedStage, place, type Stage, stagesOf } from "./pipelines";

const CARD = { width: 216, height: 92 };
const STEP = { x: 264, y: 112 };

const ROLE_COLOURS: Record<Stage["role"], string> = {
  source: "indigo-5",
  raw: "cyan-6",
  mirror: "grape-5",
  silver: "gray-5",
  gold: "yellow-6",
  load: "teal-5",
};

export function Overview() {
  const jobs = useGet<Job[]>("/jobs", { live: true });
  const layers = useGet<Layer[]>("/layers", { live: true });
  const loads = useGet<Load[]>("/loads", { live: true });
  const connections = useGet<Connection[]>("/connections").data ?? [];
  const hasSource = connections.some(({ definition }) => definition.type === "mysql");
  return (
    <Page title="Overview">
      <Failure error={jobs.error ? null : (layers.error ?? loads.error)} />
      <Loaded query={jobs}>
        {(all) => {
          const stages = place(stagesOf(all, layers.data ?? [], loads.data ?? [], connections));
          return (
            <>
              {stages.length > 0 && <Drawing stages={stages} />}
              {stages.map(
                ({ id, name, health }) => health?.error && <Failure key={id} error={`${name}: ${health.error}`} />,
              )}
              {layers.data?.length === 0 && <FirstSteps done={all.length ? 2 : Number(hasSource)} />}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Drawing({ stages }: { stages: PlacedStage[] }) {
  const width = Math.max(...stages.map(({ column }) => column)) * STEP.x + CARD.width;
  const height = Math.max(...stages.map(({ row }) => row)) * STEP.y + CARD.height;
  const lines = stages.flatMap((to) =>
    stages.filter(({ id }) => to.inputs.includes(id)).map((from) => curve(from, to)),
  );
  return (
    <Box p={4} style={{ overflowX: "auto" }}>
      <Box pos="relative" w={width} h={height}>
        <svg width={width} height={height} aria-hidden="true">
          <path d={lines.join(" ")} fill="none" stroke="var(--mantine-color-dimmed)" strokeWidth={1.5} />
        </svg>
        {stages.map((stage) => (
          <Card key={stage.id} stage={stage} />
        ))}
      </Box>
    </Box>
  );
}

function curve(from: PlacedStage, to: PlacedStage): string {
  const [x1, y1] = [from.column * STEP.x + CARD.width, from.row * STEP.y + CARD.height / 2];
  const [x2, y2] = [to.column * STEP.x, to.row * STEP.y + CARD.height / 2];
  return `M${x1} ${y1} C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
}

function Card({ stage }: { stage: PlacedStage }) {
  const { health } = stage;
  return (
    <Paper
      component={Link}
      to={stage.id}
      withBorder
      shadow="xs"
      px="sm"
      py="xs"
      pos="absolute"
      left={stage.column * STEP.x}
      top={stage.row * STEP.y}
      w={CARD.width}
      h={CARD.height}
      c="inherit"
      style={{ borderLeft: `5px solid var(--mantine-color-${ROLE_COLOURS[stage.role]})` }}
    >
      <Group justify="space-between" wrap="nowrap" h={22}>
        <Text size="xs" tt="uppercase" c="dimmed" fw={600}>
          {stage.role}
        </Text>
        {health && <State of={health.state} />}
      </Group>
      <Text fw={600} truncate>
        {stage.name}
      </Text>
      <Group justify="space-between" wrap="nowrap" gap="xs" fz="xs" c="dimmed">
        <Text inherit truncate title={stage.detail}>
          {stage.detail}
        </Text>
        {health?.lag_seconds !== undefined && (
          <Text inherit flex="none">
            lag {duration(health.lag_seconds)}
          </Text>
        )}
      </Group>
    </Paper>
  );
}

const FIRST_STEPS = [
  { label: "Connect MySQL", description: "Tarn checks that it can be copied", kind: "connection" },
  { label: "Copy a database", description: "Into Iceberg, and kept seconds fresh", kind: "job" },
  { label: "Add a gold table", description: "Measures that keep themselves current", kind: "layer" },
];

function FirstSteps({ done }: { done: number }) {
  const next = FIRST_STEPS[done]?.kind;
  return (
    <Section title="From MySQL to gold in three steps">
      <Stepper active={done} size="sm" my="sm">
        {FIRST_STEPS.map(({ label, description }) => (
          <Stepper.Step key={label} label={label} description={description} />
        ))}
      </Stepper>
      <Group>
        <FormLink to={`/new/${next}`} main>{`New ${next}`}</FormLink>
        <Text size="sm" c="dimmed">
          Data in S3, Kafka or another catalog comes in by a <TextLink to="/loads">load</TextLink>.
        </Text>
      </Group>
    </Section>
  );
}
