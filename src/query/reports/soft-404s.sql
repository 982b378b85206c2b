-- Which pages say "not found" with the status 200?
-- Audit: answers 200, but shows an error page
-- Severity: warning
-- Why: Visitors meet a dead end that no link checker sees, and search engines may list it.
-- Mend: Correct the links to it, and have the server answer 404 or 410 for what does not exist.
-- Needs: requests, current format
-- Uses: probe, probed routes
-- Rests on: probe
-- Not on Spark: main texts are not exported
--
-- One sign is a short page whose title, first heading or h1 says so and nothing else. The other is
-- the page that --probe-404 got, apart from the words of each one's own address.
WITH Judged AS (
    SELECT Url, Title FROM Pages
    WHERE Url NOT IN (SELECT Url FROM _ErrorPages)
),
Labels AS (
    SELECT Url, Title AS Label FROM Judged
    UNION ALL
    SELECT Url, Heading FROM Judged CROSS JOIN _PageSections USING (Url)
    WHERE Position <= 3 AND (Position = 1 OR Level = 1)
),
SayingSo AS MATERIALIZED (SELECT Url FROM Labels WHERE Label REGEXP '(?ix)
    (^ | [|·»•] | \s[-–—]\s) \s*
    ((oops|whoops|sorry|error|http|fehler|erreur) \W*)* (404 \W*)? ((oops|sorry|error) \W*)*
    ( \b404 (\s error)?
    | ((the|this|that) \s)? (requested \s)?
      ((page|file|product|item|post|article|topic|content|document|resource|url) \s)?
      (you \s (requested|(are|were) \s looking \s for) \s)?
      ((was \s)? not \s found | (can|could) \s? (not|n?.t) \s be \s found | does \s? n.t \s exist (\s yet)?)
    | we \s (can|could) \s? (not|n?.t) \s find \s (that|this|the) \s page
    | no \s such \s page | (seite \s)? nicht \s gefunden | page \s (introuvable|non \s trouvée)
    | página \s (no|não) \s encontrada | pagina \s (non \s trovata|niet \s gevonden)
    | страница \s не \s найдена | ページが見つかりません(でした)? | 页面(不存在|未找到) )
    [\s.!()]* (404 \)? \s*)? ($ | [|·»•] | [-–—]\s)'),
Starts AS MATERIALIZED (SELECT Url FROM Pages WHERE Depth = 0),
LabelledAlike AS MATERIALIZED (
    SELECT Page.Url, Probe.Url AS ProbeUrl
    FROM _Probes404 AS Probe CROSS JOIN Judged AS Page
    WHERE Label IS NOT NULL AND 1 = TEXT_SIMILARITY(
        CONCAT_WS(' ', Title, (SELECT Heading FROM _PageSections WHERE Url = Page.Url AND Position = 1)),
        Label, Page.Url || ' ' || Probe.Url)
)
SELECT Url
FROM SayingSo CROSS JOIN _MainTextRanges USING (Url)
WHERE LENGTH(MAIN_TEXT_OF(Text, Ranges)) <= 3000
UNION
SELECT Page.Url
FROM LabelledAlike AS Page
CROSS JOIN _Probes404 AS Probe ON Probe.Url = ProbeUrl
CROSS JOIN _PageFacts ON _PageFacts.Url = Page.Url
CROSS JOIN _MainTextRanges AS Main ON Main.Url = Page.Url
-- Some sites answer with their start page, or with the shell that scripts fill on every page.
WHERE NOT IsScriptShell
  AND NOT EXISTS (
      SELECT 1 FROM Starts AS Start
      WHERE SUBSTR(Page.Url, 1, LENGTH(Start.Url)) = Start.Url
        AND SUBSTR(Page.Url, LENGTH(Start.Url) + 1) REGEXP '^(index[.]\w+)?([?]|$)')
  AND TEXT_SIMILARITY(MAIN_TEXT_OF(Main.Text, Ranges), Probe.Text, Page.Url || ' ' || ProbeUrl) >= 0.9
ORDER BY 1
