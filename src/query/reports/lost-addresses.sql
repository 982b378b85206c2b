-- At which addresses of an older version does a visitor no longer arrive?
-- Audit: {Problem}
-- Severity: error
-- Why: Bookmarks, other sites' links and search results lead nowhere, or to the top of the page.
-- Mend: Redirect the page (`crawlite moved` writes the rules) or answer 410; give a heading its old id as well.
-- Needs: old site
-- Rests on: old site
-- Fix: {New}
-- Input: lost addresses
-- Not on Spark: it compares two crawls
--
-- `check --since` compares the two versions, and passes the lost addresses in as a JSON list.
SELECT value ->> 'old' AS Old, value ->> 'problem' AS Problem, value ->> 'new' AS New
FROM JSON_EACH(:lost_addresses)
ORDER BY 1
