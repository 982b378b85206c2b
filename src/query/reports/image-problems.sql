-- Which images have no alt attribute, or are over 500 kB?
-- Audit: {Problem}
-- Severity: warning
-- Why: Without alt a screen reader reads out the file's name, and a heavy image slows the page.
-- Mend: Describe the image in alt, or write alt="" if it only decorates. Scale large ones down.
-- Needs: requests, current format
-- Uses: other hosts
-- Rests on: target
-- Target: {Value}
-- From: {Url}
-- Details: SELECT Link, Kind, Count, IIF(:Problem = 'no alt', 'without alt', NULL) AS Only,
--   (SELECT Bytes / 1000 || ' kB' FROM Resources WHERE Url = Target AND :Problem <> 'no alt') AS Explanation,
--   Text, MainText, Line, Col, Href FROM LinkDetails
--   WHERE Url = :Url AND Link = :Value AND Kind IN ('image', IIF(:Problem = 'no alt', NULL, 'asset'))
-- Not on Spark: alt attributes are not exported
--
-- Url is the page or stylesheet, and Value the image. A plain link to a large image is no fault.
SELECT Url, 'no alt' AS Problem, Link AS Value
FROM _ImagesWithoutAlt
UNION
SELECT LinkDetails.Url, 'over 500 kB', Link
FROM Resources
CROSS JOIN LinkDetails ON Target = Resources.Url -- CROSS: start from the few large files
WHERE Bytes > 500000 AND Status = 200
  AND (Kind = 'image' OR (Kind = 'asset' AND (
      ContentType LIKE 'image/%' OR Resources.Url REGEXP '(?i)[.](avif|gif|jpe?g|png|svg|webp)$')))
ORDER BY 1, 2, 3
