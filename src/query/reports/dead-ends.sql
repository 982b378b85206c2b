-- Which pages link to no other page of the site?
-- Audit: links to no other page of the site
-- Severity: notice
-- Why: A visitor who arrives here has no way on.
-- Mend: Link to the start page or to related pages.
-- Needs: followed links
-- Same cause as: soft-404s
SELECT Url
FROM Pages
WHERE NOT EXISTS (
    SELECT 1
    FROM Hyperlinks
    JOIN Pages AS Target ON Target.Url = Hyperlinks.Link
    WHERE Hyperlinks.Url = Pages.Url
)
ORDER BY Url
