-- Which pages have the same text?
-- Audit: has the same text as {SameAs}
-- Not on Spark: text hashes are not exported
--
-- Each is paired with the shortest address among its equals. Pages without words are left out.
SELECT Url, SameAs
FROM (
    SELECT url AS Url,
           FIRST_VALUE(url) OVER (PARTITION BY text_hash ORDER BY LENGTH(url), url) AS SameAs
    FROM _pages
    JOIN _urls USING (id)
    WHERE words > 0 AND text_hash IS NOT NULL
)
WHERE Url <> SameAs
ORDER BY Url
