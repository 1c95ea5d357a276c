import { expect, type Locator, type Page, test } from "@playwright/test";
import { completed, field, look, setting } from "./steps";

const DATABASE = setting("MYSQL_DATABASE");
const MOST_TABS = 150;

test.use({ colorScheme: "dark" });

test("a thousand tables are copied, browsed and queried by keyboard alone", async ({ page }) => {
  const link = (name: string) => page.getByRole("link", { name, exact: true }).first();
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const filter = page.getByRole("textbox", { name: "Filter" });
  await page.goto(setting("LOGIN_PATH"));

  await test.step("pick tables by a filter", async () => {
    await hit(page, link("New job"));
    await write(page, field(page, "Name"), "many");
    await pick(page, "Source", "source");
    await pick(page, "Database", DATABASE);
    await write(page, filter, "t_099");
    // It must not start the job.
    await page.keyboard.press("Enter");
    await hit(page, page.getByRole("checkbox", { name: "All tables" }), "Space");
    await hit(page, page.getByRole("checkbox", { name: "t_0999" }), "Space");
    await look(page, "many-job-form", "991 of 1,000 picked");
    await hit(page, button("Start"));
  });

  await test.step("watch the job, and reach events past the API's first page", async () => {
    await completed(page, "sync", hit(page, button("Sync now")));
    await look(page, "many-job", "991 rows");
    await hit(page, page.getByRole("tab", { name: "Tables" }), "ArrowRight");
    await expect(page.getByText("These are the first 500")).toBeVisible();
    await hit(page, button("Load more"));
    await look(page, "many-events", /^(99\d|1,000) rows$/);
  });

  await test.step("see it in the overview, and browse to its last table", async () => {
    await hit(page, link("Overview"), "Enter", "Shift+Tab");
    await look(page, "many-overview", "991 tables");
    await hit(page, link("Browse"), "Enter", "Shift+Tab");
    await hit(page, link("lake"));
    await hit(page, link(`many_${DATABASE}`));
    await look(page, "many-tables", "991 rows");
    await write(page, filter, "0999");
    await hit(page, link("t_0999"));
    await look(page, "many-table", "only_in_999");
  });

  await test.step("complete its name in the editor, and leave the editor again", async () => {
    await hit(page, link("SQL"), "Enter", "Shift+Tab");
    const editor = page.getByRole("textbox", { name: "SQL" });
    await hit(page, editor, "Control+a");
    await page.keyboard.type(`SELECT * FROM many_${DATABASE}.t_099`);
    await look(page, "many-sql", "t_0999");
    await page.keyboard.type("9");
    await hit(page, button("Run"));
    await expect(page.getByRole("columnheader", { name: "only_in_999" })).toBeVisible();
  });
});

/** Moves the focus there with the keyboard, and presses a key. */
async function hit(page: Page, target: Locator, key = "Enter", step = "Tab") {
  await reach(page, target, step);
  await page.keyboard.press(key);
}

async function write(page: Page, target: Locator, text: string) {
  await reach(page, target, "Tab");
  await page.keyboard.type(text);
}

async function pick(page: Page, label: string, name: string) {
  await hit(page, field(page, label), "ArrowDown");
  const option = page.getByRole("option", { name, exact: true });
  await expect(option).toBeAttached();
  while ((await option.getAttribute("data-combobox-selected")) === null) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
}

async function reach(page: Page, target: Locator, step: string) {
  await expect(target).toBeVisible();
  for (let left = MOST_TABS; left > 0; left--) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press(step);
  }
  throw new Error(`${target} cannot be reached by keyboard`);
}
