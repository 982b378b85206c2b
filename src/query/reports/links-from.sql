-- Where does this page link?
-- Argument: PAGE
SELECT Link
FROM Hyperlinks
WHERE Url = :page
ORDER BY Link
