-- How long is each page?
SELECT Url, Words, (SELECT COUNT(*) FROM Keywords WHERE Keywords.Url = Pages.Url) AS DistinctWords
FROM Pages
ORDER BY Words DESC, Url
