import {
  AppShell,
  Burger,
  Button,
  Group,
  NavLink,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { lazy, Suspense } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Link, Route, Routes, useLocation } from "react-router";
import { Access } from "../access/Access";
import { AlertForm, AlertPage, Alerts } from "../alerts/Alerts";
import { call } from "../api/client";
import { queries, useGet } from "../api/hooks";
import type { Me } from "../api/types";
import { Browse } from "../browse/Browse";
import { ConnectionForm } from "../connections/ConnectionForm";
import { ConnectionPage, Connections } from "../connections/Connections";
import { JobForm } from "../jobs/JobForm";
import { JobPage } from "../jobs/JobPage";
import { Jobs } from "../jobs/Jobs";
import { LayerForm } from "../layers/LayerForm";
import { LayerPage, Layers } from "../layers/Layers";
import { LoadForm } from "../loads/LoadForm";
import { LoadPage, Loads } from "../loads/Loads";
import { Overview } from "../overview/Overview";
import { Failure, Waiting } from "../parts/Loaded";
import { Empty, TextLink } from "../parts/layout";
import { Brand } from "./Session";

const SqlPage = lazy(() => import("../sql/SqlPage"));

const MENU = ["Overview", "Connections", "Jobs", "Layers", "Loads", "Browse", "SQL", "Alerts", "Access"];

const RESOURCES = [
  { kind: "connection", All: Connections, One: ConnectionPage, Form: ConnectionForm },
  { kind: "job", All: Jobs, One: JobPage, Form: JobForm },
  { kind: "layer", All: Layers, One: LayerPage, Form: LayerForm },
  { kind: "load", All: Loads, One: LoadPage, Form: LoadForm },
  { kind: "alert", All: Alerts, One: AlertPage, Form: AlertForm },
];

export function Shell() {
  const me = useGet<Me>("/me").data;
  const { pathname } = useLocation();
  const [menuOpen, menu] = useDisclosure();
  const { setColorScheme } = useMantineColorScheme();
  const otherScheme = useComputedColorScheme() === "dark" ? "light" : "dark";
  const place = pathname.replace(/^\/new\/(\w+)/, "/$1s").split("/")[1] || "overview";
  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 170, breakpoint: "sm", collapsed: { mobile: !menuOpen } }}
      padding="lg"
    >
      <AppShell.Header>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Burger aria-label="Menu" opened={menuOpen} onClick={menu.toggle} hiddenFrom="sm" size="sm" />
          <Brand />
          <Text size="sm" c="dimmed" ml="auto" truncate>
            {me?.name} ({me?.role})
          </Text>
          <Button variant="subtle" size="compact-sm" onClick={() => setColorScheme(otherScheme)}>
            {otherScheme === "dark" ? "Dark" : "Light"}
          </Button>
          <Button
            variant="subtle"
            size="compact-sm"
            onClick={() => call("POST", "/logout").finally(() => queries.resetQueries())}
          >
            Log out
          </Button>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="xs">
        {MENU.filter((label) => label !== "Access" || me?.role === "admin").map((label) => (
          <NavLink
            key={label}
            component={Link}
            to={`/${label.toLowerCase()}`}
            label={label}
            aria-current={place === label.toLowerCase() ? "page" : undefined}
            onClick={menu.close}
          />
        ))}
      </AppShell.Navbar>
      <AppShell.Main>
        <ErrorBoundary
          key={pathname}
          fallbackRender={({ error }) => <Failure error={`This page failed to draw. Reload it. ${error}`} />}
        >
          <Suspense fallback={<Waiting />}>
            <Routes>
              <Route path="/overview?" element={<Overview />} />
              {RESOURCES.map(({ kind, All, One, Form }) => (
                <Route key={kind}>
                  <Route path={`/${kind}s`} element={<All />} />
                  <Route path={`/new/${kind}`} element={<Form />} />
                  <Route path={`/${kind}s/:name`} element={<One />} />
                  <Route path={`/${kind}s/:name/edit`} element={<Form />} />
                </Route>
              ))}
              <Route path="/browse/:connection?/:database?/:table?" element={<Browse />} />
              <Route path="/sql" element={<SqlPage />} />
              <Route path="/access" element={<Access />} />
              <Route
                path="*"
                element={
                  <Empty>
                    There is no such page. Start from the <TextLink to="/">overview</TextLink>.
                  </Empty>
                }
              />
            </Routes>
          </Suspense>
        </ErrorBoundary>
      </AppShell.Main>
    </AppShell>
  );
}
