// Opens a page in the browser, and prints the `outcome` that it sets:  node visit.js URL
'use strict';

require('./browser').withPage({}, async (page) => {
  await page.goto(process.argv[2]);
  console.log(await (await page.waitForFunction('window.outcome')).jsonValue());
});
