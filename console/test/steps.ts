import { expect, type Page } from "@playwright/test";

/** ConsoleTest starts the servers, and passes on where they are. */
export const setting = (name: string) => process.env[name] ?? "";

/** Waits for a text, and keeps a picture of the page for people to look at. */
export async function look(page: Page, picture: string, text: string | RegExp) {
  await expect(page.getByText(text).filter({ visible: true }).first()).toBeVisible();
  await page.screenshot({ path: `target/screenshots/${picture}.png`, animations: "disabled" });
}

export async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

export async function choose(page: Page, label: string, option: string) {
  await field(page, label).click();
  await page.getByRole("option", { name: option, exact: true }).click();
  await field(page, label).blur();
}

export function field(page: Page, label: string) {
  return page.getByLabel(new RegExp(`^${label}( \\*)?$`)).and(page.locator("input, textarea"));
}

export function press(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true }).click();
}

export function go(page: Page, name: string) {
  return page.getByRole("link", { name, exact: true }).first().click();
}

export function open(page: Page, name: string) {
  return page.getByRole("tab", { name }).click();
}

/** Waits until the API has done what a step asks of it. The notice of that fades too soon to wait for. */
export async function completed(page: Page, call: string, step: Promise<unknown>) {
  const [reply] = await Promise.all([page.waitForResponse(`**/${call}`, { timeout: 0 }), step]);
  expect(reply.ok(), await reply.text()).toBe(true);
}

/** Presses a button of the open dialog, and waits until that has gone. */
export async function answer(page: Page, name: string) {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}
