import { Anchor, Badge, Button, Group, Paper, SimpleGrid, Stack, Tabs, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useIsAdmin } from "../api/hooks";

const STATE_COLOURS: Record<string, string> = {
  streaming: "green",
  current: "green",
  done: "green",
  ok: "green",
  starting: "blue",
  snapshotting: "blue",
  loading: "blue",
  refreshing: "blue",
  running: "blue",
  behind: "orange",
  waiting: "orange",
  retrying: "orange",
  warning: "orange",
  failed: "red",
  failure: "red",
  error: "red",
};

export function State({ of }: { of: string }) {
  return (
    <Badge variant="light" color={STATE_COLOURS[of] ?? "gray"} miw="max-content">
      {of}
    </Badge>
  );
}

export function Page(props: { title: string; state?: string; actions?: ReactNode; children: ReactNode }) {
  useDocumentTitle(`${props.title} · Tarn`);
  return (
    <Stack>
      <Group justify="space-between">
        <Group>
          <Title order={1} size="h2" style={{ overflowWrap: "anywhere" }}>
            {props.title}
          </Title>
          {props.state && <State of={props.state} />}
        </Group>
        <Group gap="xs">{props.actions}</Group>
      </Group>
      {props.children}
    </Stack>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Paper withBorder p="md" component="section" miw={0}>
      <Stack gap="sm">
        <Title order={2} size="h5">
          {title}
        </Title>
        {children}
      </Stack>
    </Paper>
  );
}

export function Facts({ of }: { of: Record<string, ReactNode> }) {
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }} spacing="sm">
      {Object.entries(of).map(([label, value]) => (
        <Paper key={label} withBorder p="sm">
          <Text size="xs" c="dimmed">
            {label}
          </Text>
          <Text fw={600} style={{ overflowWrap: "anywhere" }}>
            {value}
          </Text>
        </Paper>
      ))}
    </SimpleGrid>
  );
}

/** Tabs, of which only the open one is drawn. */
export function Panels({ of }: { of: Record<string, ReactNode> }) {
  const panels = Object.entries(of)
    .filter(([, content]) => content)
    .map(([label, content]) => ({ label, content, id: label.replaceAll(" ", "-") }));
  return (
    <Tabs defaultValue={panels[0]?.id} keepMounted={false}>
      <Tabs.List>
        {panels.map(({ id, label }) => (
          <Tabs.Tab key={id} value={id}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {panels.map(({ id, content }) => (
        <Tabs.Panel key={id} value={id} pt="md">
          <Stack>{content}</Stack>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return (
    <Paper withBorder p="xl" ta="center" c="dimmed">
      {children}
    </Paper>
  );
}

export function TextLink({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Anchor component={Link} to={to} inherit>
      {children}
    </Anchor>
  );
}

/** Leads to a form, which only admins can send. `draft` is what the form starts with. */
export function FormLink(props: { to: string; draft?: object; main?: boolean; children: string }) {
  return useIsAdmin() ? (
    <Button component={Link} to={props.to} state={props.draft} variant={props.main ? "filled" : "default"}>
      {props.children}
    </Button>
  ) : null;
}

export function sqlPage(sql: string): string {
  return `/sql?${new URLSearchParams({ sql })}`;
}
