import { lazy } from "react";
import { Route, Routes } from "react-router";
import { Access } from "../access/Access";
import { AlertForm, AlertPage, Alerts } from "../alerts/Alerts";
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
import { Empty, TextLink } from "../parts/layout";

const SqlPage = lazy(() => import("../sql/SqlPage"));

const RESOURCES = [
  { kind: "connection", All: Connections, One: ConnectionPage, Form: ConnectionForm },
  { kind: "job", All: Jobs, One: JobPage, Form: JobForm },
  { kind: "layer", All: Layers, One: LayerPage, Form: LayerForm },
  { kind: "load", All: Loads, One: LoadPage, Form: LoadForm },
  { kind: "alert", All: Alerts, One: AlertPage, Form: AlertForm },
];

/** The page that the address names. */
export function Pages() {
  return (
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
  );
}
