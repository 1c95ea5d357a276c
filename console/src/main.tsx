import "@mantine/core/styles.css";
import "@mantine/charts/styles.css";
import "@mantine/notifications/styles.css";
import { createTheme, MantineProvider } from "@mantine/core";
import { ModalsProvider } from "@mantine/modals";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { HashRouter } from "react-router";
import { queries } from "./api/hooks";
import { Session } from "./session/Session";
import { Shell } from "./session/Shell";

const theme = createTheme({ primaryColor: "cyan", primaryShade: 8, defaultRadius: "md" });

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} defaultColorScheme="auto">
    <QueryClientProvider client={queries}>
      <Notifications />
      <HashRouter>
        <ModalsProvider>
          <Session>
            <Shell />
          </Session>
        </ModalsProvider>
      </HashRouter>
    </QueryClientProvider>
  </MantineProvider>,
);
