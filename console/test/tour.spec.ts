import { expect, type Page, test } from "@playwright/test";

/** ConsoleTest starts the servers, and passes on where they are. */
const setting = (name: string) => process.env[name] ?? "";
const NAMESPACE = `copy_${setting("MYSQL_DATABASE")}`;

test("a new user gets from nothing to a verified lake with a gold table", async ({ page }) => {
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
    await press(page, "Start");
    await press(page, "Sync now");
    await expect(page.getByRole("row", { name: /^orders .* current 1,000/ })).toBeVisible();
    await expect(page.getByRole("row", { name: /scratch/ })).toHaveCount(0);
    await press(page, "Verify");
    await look(page, "verify", "The destination equals MySQL.");
    await page.keyboard.press("Escape");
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
    await fill(page, { Name: "sales", Table: "gold.sales", Measures: "orders: count()\nrevenue: sum(total)" });
    await choose(page, "Dimensions", "status");
    await press(page, "Preview");
    await look(page, "layer-form", "2500.00");
    await press(page, "Build");
    await press(page, "Refresh now");
    await look(page, "layer", "2500.00");
    await open(page, "History");
    await look(page, "layer-history", "rebuild");
    await open(page, "Compare");
    await look(page, "compare", "From gold, in");
  });

  await test.step("query it, with completion, a chart and a download", async () => {
    await go(page, "gold.sales");
    await page.getByRole("textbox", { name: "SQL" }).fill("SELECT status, revenue FROM gold.sales ORDER BY ");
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
    await press(page, "Sync now");
    await look(page, "load", "1,000");
    await go(page, "hot.orders");
    await look(page, "clickhouse-table", "Decimal(10, 2)");
  });

  await test.step("see the pipeline, in light and dark", async () => {
    await go(page, "Overview");
    await look(page, "overview", "gold.sales");
    await press(page, "Dark");
    await page.getByRole("link", { name: /^raw/i }).click();
    await look(page, "job", "Snapshot rows");
    await go(page, "Add alert");
    await look(page, "alert-form", "job/copy");
  });

  await test.step("deleting asks first", async () => {
    await page.goto("/#/layers/sales");
    await press(page, "Delete");
    await press(page, "Cancel");
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await press(page, "Delete");
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await look(page, "no-layers", "Start with New layer");
  });

  expect(troubles).toEqual([]);
});

/** Waits for a text, and keeps a picture of the page for people to look at. */
async function look(page: Page, picture: string, text: string) {
  await expect(page.getByText(text).filter({ visible: true }).first()).toBeVisible();
  await page.screenshot({ path: `target/screenshots/${picture}.png`, animations: "disabled", fullPage: true });
}

async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function choose(page: Page, label: string, option: string) {
  await field(page, label).click();
  await page.getByRole("option", { name: option, exact: true }).click();
  await field(page, label).blur();
}

function field(page: Page, label: string) {
  return page.getByLabel(new RegExp(`^${label}( \\*)?$`)).and(page.locator("input, textarea"));
}

function press(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true }).click();
}

function go(page: Page, name: string) {
  return page.getByRole("link", { name, exact: true }).first().click();
}

function open(page: Page, name: string) {
  return page.getByRole("tab", { name }).click();
}
