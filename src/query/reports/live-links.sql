-- Which of each page's links lead to pages of the crawl?
-- Not on Spark: it uses SQLite's functions
--
-- A lateral join: the subquery runs once for each page, and gives [] where it finds nothing.
SELECT Url, (
    SELECT json_group_array(Link)
    FROM (
        SELECT Link
        FROM Hyperlinks
        JOIN Pages AS Target ON Target.Url = Hyperlinks.Link
        WHERE Hyperlinks.Url = Pages.Url
        ORDER BY Link
    )
) AS Links
FROM Pages
ORDER BY Url
