-- Which links and assets are broken?
-- Audit: broken
--
-- A link is judged by its Target, where it lands after redirects. One that cannot be parsed has none.
SELECT LinkDetails.Url, Link, Status, Error, MAX(Text) AS Text
FROM Resources
CROSS JOIN LinkDetails ON LinkDetails.Target = Resources.Url -- CROSS: start from the few broken ones
WHERE Broken = 1
GROUP BY LinkDetails.Url, Link, Status, Error
UNION ALL
SELECT Url, Link, NULL, 'not a valid address', MAX(Text)
FROM LinkDetails
WHERE Target IS NULL
GROUP BY Url, Link
ORDER BY 1, 2
