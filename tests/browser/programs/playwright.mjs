// As docs/browsers.md has it.
import { chromium } from 'playwright-core';

const browser = await chromium.connectOverCDP(process.env.BORESCOPE_CDP_URL);
const page = await (await browser.newContext()).newPage();
await page.goto(new URL('cases.html?clicked', process.env.BORESCOPE_PAGE_URL).href);
await page.waitForFunction(() => document.title === 'ready');
const [error] = await Promise.all([page.waitForEvent('pageerror'), page.click('button')]);
console.log(`the test saw: ${error.message}`);
await page.goto(new URL('worker.html', process.env.BORESCOPE_PAGE_URL).href);
await page.waitForEvent('console', (message) => message.text().includes('out of bounds'));
await browser.close();
process.exitCode = 7;
