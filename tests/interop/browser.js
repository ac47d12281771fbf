// Runs a test in headless Chromium, which is found on the PATH or named by CHROMIUM.
'use strict';

const { execSync } = require('node:child_process');
const { chromium } = require('playwright-core');

// Gives `test` a new page. An exception, in the test or in the page, fails the process.
exports.withPage = async (options, test) => {
  const executablePath = process.env.CHROMIUM || execSync('command -v chromium').toString().trim();
  const browser = await chromium.launch({
    executablePath,
    // It reaches nothing but loopback.
    args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
  });
  const fail = error => {
    console.error(error);
    process.exitCode = 1;
  };
  try {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(60000);
    page.on('pageerror', fail);
    await test(page);
  } catch (error) {
    fail(error);
  }
  await browser.close();
};
