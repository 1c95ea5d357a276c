import "@mantine/core/styles.css";
import "@mantine/charts/styles.css";
import "@mantine/notifications/styles.css";
import "./page.css";
import { createTheme, MantineProvider } from "@mantine/core";
import { ModalsProvider } from "@mantine/modals";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import { queries } from "./api/hooks";
import { Session } from "./session/Session";
import { Shell } from "./session/Shell";

const theme = createTheme({ primaryColor: "cyan", primaryShade: 8, defaultRadius: "md", respectReducedMotion: true });

// Mantine's own dimmed text is too faint to read in either scheme.
const colours = () => ({
  variables: {},
  light: { "--mantine-color-dimmed": "var(--mantine-color-gray-7)" },
  dark: { "--mantine-color-dimmed": "var(--mantine-color-dark-1)" },
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={colours} defaultColorScheme="auto">
    <QueryClientProvider client={queries}>
      <Notifications />
      <HashRouter>
        <ModalsProvider modalProps={{ closeButtonProps: { "aria-label": "Close" } }}>
          <Session>
            <Shell />
          </Session>
        </ModalsProvider>
      </HashRouter>
    </QueryClientProvider>
  </MantineProvider>,
);
