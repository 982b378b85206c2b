-- Which pages are more than a few clicks from a start page?
-- Argument: CLICKS = 3
-- Audit: too many clicks from a start page
SELECT Url, Depth
FROM Pages
WHERE Depth > :clicks
ORDER BY Depth DESC, Url
