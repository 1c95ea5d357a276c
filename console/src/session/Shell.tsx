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
import { modals } from "@mantine/modals";
import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Link, useLocation } from "react-router";
import { call } from "../api/client";
import { queries, useGet } from "../api/hooks";
import type { Me } from "../api/types";
import { Failure, Waiting } from "../parts/Loaded";
import { Pages } from "./Pages";
import { Brand } from "./Session";

const MENU = ["Overview", "Connections", "Jobs", "Layers", "Loads", "Browse", "SQL", "Alerts", "Access"];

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
        <Arrival key={pathname}>
          <ErrorBoundary
            fallbackRender={({ error }) => <Failure error={`This page failed to draw. Reload it. ${error}`} />}
          >
            <Suspense fallback={<Waiting />}>
              <Pages />
            </Suspense>
          </ErrorBoundary>
        </Arrival>
      </AppShell.Main>
    </AppShell>
  );
}

/** Does what loading a page would: it starts at the top with no dialog open, and Tab goes on from there. */
function Arrival({ children }: { children: ReactNode }) {
  const start = useRef<HTMLDivElement>(null);
  useEffect(() => {
    modals.closeAll();
    window.scrollTo(0, 0);
    if (!start.current?.contains(document.activeElement)) start.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div ref={start} tabIndex={-1} style={{ outline: "none" }}>
      {children}
    </div>
  );
}
