// Drives the page of `weir top --web`, while page_test.c changes what it shows.
'use strict';

const assert = require('node:assert/strict');
const { withPage } = require('../interop/browser');

const url = new URL(process.argv[2]);
const name = '<img src=x onerror=alert(1)>?[31m"&';

withPage({}, async page => {
  const origins = new Set();
  page.on('request', request => origins.add(new URL(request.url()).origin));
  await page.goto(url.href);

  await page.locator('#verdict', { hasText: `from ${name}.Flow` }).waitFor();
  await page.locator('.node.accused', { hasText: 'consumers' }).waitFor();
  await page.locator('.link.held').nth(1).waitFor({ state: 'attached' });
  assert.deepEqual(await page.locator('.node title').allTextContents(), ['source', name, 'consumers']);
  await page.locator('#traffic tr', { hasText: '→ source.Flow' }).waitFor();

  const plot = page.locator('.plot').first();
  await plot.locator('.series[d*="L"]').nth(1).waitFor({ state: 'attached' });
  await plot.hover();
  await plot.locator('.readout', { hasText: name }).waitFor();
  assert.equal(await page.locator('img').count(), 0);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await background(), light);
  console.log('saw the consumer');

  await page.getByText('All is idle.').waitFor();
  assert.equal(await page.locator('.accused').count(), 0);
  console.log('saw it idle');

  await page.getByText('weir top has stopped').waitFor();
  assert.deepEqual([...origins], [url.origin]);
});
