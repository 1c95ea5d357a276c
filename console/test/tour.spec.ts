import { expect, test } from "@playwright/test";
import { answer, choose, completed, field, fill, go, look, open, press, setting } from "./steps";

const NAMESPACE = `copy_${setting("MYSQL_DATABASE")}`;
const REVENUE = "sum(\n  total > 0 ? total : 0\n)";

test("a new user gets from nothing to a verified lake with a gold table", async ({ page }) => {
  const dialog = page.getByRole("dialog");
  const troubles: string[] = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (line) => /Content Security Policy/.test(line.text()) && troubles.push(line.text()));
  page.on("request", (sent) => !sent.url().includes(setting("TARN_URL")) && troubles.push(sent.url()));

  await test.step("log in by a link, make a user, and log in as it", async () => {
    await page.goto(setting("LOGIN_PATH"));
    await look(page, "empty-overview", "From MySQL to gold in three steps");
    await go(page, "Access");
    await fill(page, { Name: "engineer", Password: "a long enough password" });
    await choose(page, "Role", "admin");
    await press(page, "Save");
    await look(page, "access", "Remove");
    await press(page, "Log out");
    await fill(page, { User: "engineer", Password: "wrong" });
    await press(page, "Log in");
    await look(page, "login", "The user or the password is wrong");
    await fill(page, { Password: "a long enough password" });
    await page.keyboard.press("Enter");
  });

  await test.step("add a connection", async () => {
    await go(page, "Overview");
    await go(page, "New connection");
    await fill(page, { Name: "shop", Host: "127.0.0.1", Port: setting("MYSQL_PORT"), User: setting("MYSQL_USER") });
    await press(page, "Save and test");
    await look(page, "connection-form", "Access denied");
    await fill(page, { Password: setting("MYSQL_PASSWORD") });
    await press(page, "Save and test");
    await look(page, "connection", "Remedy");
    await go(page, "Edit");
    await fill(page, { Password: "" });
    await press(page, "Save");
    await expect(page.getByRole("alert")).toContainText("using password: NO");
    await press(page, "Cancel");
  });

  await test.step("start a partitioned job, watch it and verify it", async () => {
    await go(page, "New job");
    await fill(page, { Name: "copy" });
    await choose(page, "Database", setting("MYSQL_DATABASE"));
    await page.getByRole("checkbox", { name: "scratch" }).uncheck();
    await press(page, "Options of orders");
    await choose(page, "Partition", "/{placed, month}");
    await look(page, "table-options", "decimal(10,2)");
    await press(page, "Done");
    // Its options must outlast this.
    await page.getByRole("checkbox", { name: "orders", exact: true }).uncheck();
    await page.getByRole("checkbox", { name: "orders", exact: true }).check();
    await press(page, "Preview");
    await look(page, "job-form", `${NAMESPACE}.orders`);
    await page.getByText("More options", { exact: true }).click();
    await choose(page, "Tables that a deleted job of this name left", "replace");
    await press(page, "Start");
    await look(page, "replace", "removed for good");
    await answer(page, "Start");
    await press(page, "Sync now");
    await expect(page.getByRole("row", { name: /^orders .* current 1,000/ })).toBeVisible();
    await expect(page.getByRole("row", { name: /scratch/ })).toHaveCount(0);
    await press(page, "Verify");
    await look(page, "verify", "The destination equals MySQL.");
    await answer(page, "Close");
  });

  await test.step("pause the job, resume it and reload a table", async () => {
    await press(page, "Pause");
    await completed(page, "resume", press(page, "Resume"));
    await page
      .getByRole("row", { name: /^customers/ })
      .getByRole("button", { name: "Reload" })
      .press("Enter");
    await completed(page, "reload", answer(page, "Reload"));
    await expect(page.getByRole("row", { name: /^customers .* current 0 0 1/ })).toBeVisible();
  });

  await test.step("browse the table, whose text stays text", async () => {
    await go(page, `${NAMESPACE}.orders`);
    await look(page, "table", "<img src=x onerror=alert(1)>");
    await expect(page.getByText("9007199254740993").first()).toBeVisible();
    await open(page, "Partitions");
    await look(page, "partitions", "2026-03");
  });

  await test.step("define a gold layer", async () => {
    await go(page, "New gold layer");
    await fill(page, { Name: "sales", "Measures 1: name": "orders", "Measures 1: value": "count()" });
    await press(page, "Add to Measures");
    await fill(page, { "Measures 2: name": "revenue", "Measures 2: value": REVENUE });
    await choose(page, "Dimensions", "`order status`");
    await press(page, "Preview");
    await look(page, "layer-form", "2500.00");
    await press(page, "Build");
    await press(page, "Refresh now");
    await look(page, "layer", "2500.00");
    await open(page, "History");
    await look(page, "layer-history", "rebuild");
    await open(page, "Compare");
    await look(page, "compare", "The answers are the same.");
  });

  await test.step("edit the layer, whose measure of several lines stays whole", async () => {
    await go(page, "Edit");
    await fill(page, { "Measures 1: name": "placed_orders" });
    await press(page, "Save");
    await press(page, "Refresh now");
    await expect(page.getByRole("columnheader", { name: "placed_orders" })).toBeVisible();
    await go(page, "Edit");
    await expect(field(page, "Measures 2: value")).toHaveValue(REVENUE);
    await press(page, "Cancel");
  });

  await test.step("query it, with completion, a chart and a download", async () => {
    await go(page, "gold.sales");
    await page.getByRole("textbox", { name: "SQL" }).fill("SELECT `order status`, revenue FROM gold.sales ORDER BY ");
    await page.keyboard.type("reve");
    await page.getByRole("option", { name: "revenue" }).click();
    await page.keyboard.press("Control+Enter");
    await look(page, "sql", "4 rows in");
    await open(page, "Chart");
    await look(page, "chart", "shipped");
    const download = page.waitForEvent("download");
    await press(page, "Download");
    await page.getByRole("menuitem", { name: "CSV" }).click();
    expect(Buffer.concat(await (await (await download).createReadStream()).toArray()).toString()).toContain(
      '"paid",2500',
    );
  });

  await test.step("open a snapshot as a query, and save a query as a load", async () => {
    await page.goto(`/#/browse/lake/${NAMESPACE}/orders`);
    await open(page, "Snapshots");
    await page
      .getByRole("link", { name: /^\d{10,}$/ })
      .first()
      .click();
    await expect(page.getByRole("textbox", { name: "SQL" })).toContainText("FOR SYSTEM_VERSION AS OF");
    await press(page, "Run");
    await look(page, "time-travel", "100 rows in");
    await page.getByRole("textbox", { name: "SQL" }).fill(`SELECT id, total FROM ${NAMESPACE}.orders`);
    await go(page, "Save as load");
    await fill(page, { Name: "hot", Table: "hot.orders" });
    await press(page, "Preview");
    await look(page, "load-form", "New table");
    await press(page, "Start");
    await completed(page, "sync", press(page, "Sync now"));
    await look(page, "load", "1,000");
    await go(page, "hot.orders");
    await look(page, "clickhouse-table", "Decimal(10, 2)");
  });

  await test.step("save a query as a silver layer", async () => {
    await go(page, "SQL");
    await page.getByRole("textbox", { name: "SQL" }).fill(`SELECT id, total * 2 AS twice FROM ${NAMESPACE}.orders`);
    await go(page, "Save as layer");
    await fill(page, { Name: "doubled" });
    await fill(page, { Key: "id" });
    await page.keyboard.press("Enter");
    await look(page, "silver-form", "total * 2");
    await press(page, "Build");
    await look(page, "silver", "20.00");
  });

  await test.step("preview a topic and a prefix, and load the prefix", async () => {
    await go(page, "SQL");
    await open(page, "Preview Kafka or S3");
    await choose(page, "Source", "events");
    await fill(page, { Topic: setting("TOPIC") });
    await field(page, "Topic").blur();
    await press(page, "Preview");
    await look(page, "topic", "/pricing");
    await choose(page, "Source", "landing");
    await fill(page, { Path: setting("PREFIX") });
    await field(page, "Path").blur();
    await choose(page, "Format", "jsonl");
    await press(page, "Preview");
    await expect(page.getByText("Oslo")).toBeVisible();
    await open(page, "Source columns");
    await look(page, "prefix", "Int64");
    await go(page, "Save as load");
    await fill(page, { Name: "towns", Table: "landed.towns" });
    await page.getByText("More options", { exact: true }).click();
    await choose(page, "On a bad record", "dead_letter");
    await press(page, "Start");
    await completed(page, "sync", press(page, "Sync now"));
    await open(page, "Dead letters");
    await look(page, "dead-letters", "oops");
  });

  await test.step("see the pipeline, in light and dark", async () => {
    await go(page, "Overview");
    await look(page, "overview", "gold.sales");
    await press(page, "Dark");
    await page.getByRole("link", { name: /^raw/i }).click();
    await look(page, "job", "Snapshot rows");
    await go(page, "Add alert");
    await look(page, "alert-form", "job/copy");
    await fill(page, { Name: "pager", URL: `${setting("TARN_URL")}/health`, "Secret that signs each body": "sesame" });
    await press(page, "Save");
    await look(page, "alert", '"secret"');
    await go(page, "Edit");
    await fill(page, { "Secret that signs each body": "" });
    await press(page, "Save");
    await expect(page.getByText('"url"')).not.toContainText("secret");
    await go(page, "Alerts");
    await look(page, "alerts", "Incidents");
  });

  await test.step("a reset shows what goes, and starts afresh", async () => {
    await page.goto("/#/loads/hot");
    await press(page, "Reset");
    await expect(dialog.getByRole("row", { name: /hot.orders .*1,000/ })).toBeVisible();
    await look(page, "reset", "will not come back");
    await completed(page, "reset", answer(page, "Reset"));
    await completed(page, "sync", press(page, "Sync now"));
  });

  await test.step("deleting asks first, and leaves the data unless told otherwise", async () => {
    await press(page, "Delete");
    await answer(page, "Delete");
    await look(page, "loads", "landed.towns");
    await expect(page.getByRole("link", { name: "hot", exact: true })).toHaveCount(0);
    await page.goto("/#/layers/sales");
    await press(page, "Delete");
    await answer(page, "Cancel");
    await press(page, "Delete");
    await dialog.getByRole("checkbox", { name: "Remove its data too" }).check();
    await look(page, "purge", "the data of 1 table");
    await answer(page, "Delete with its data");
    await look(page, "layers", "silver.doubled");
    await page.goto("/#/browse/clickhouse/gold");
    await expect(page.getByText("It has no tables.")).toBeVisible();
    await page.goto("/#/browse/clickhouse/hot");
    await expect(page.getByRole("row", { name: /^orders .*1,000/ })).toBeVisible();
  });

  await test.step("a viewer sees the job, and is offered no change", async () => {
    await go(page, "Access");
    await fill(page, { Name: "analyst", Password: "another long password" });
    await choose(page, "Role", "viewer");
    await completed(page, "users/analyst", press(page, "Save"));
    await go(page, "Jobs");
    await look(page, "jobs", "streaming");
    await go(page, "copy");
    await press(page, "Log out");
    await fill(page, { User: "analyst", Password: "another long password" });
    await press(page, "Log in");
    await look(page, "viewer", "Snapshot rows");
    await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  });

  expect(troubles).toEqual([]);
});
