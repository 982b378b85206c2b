-- Which links will probably fail once the site is published?
-- Audit: {Problem}
-- Severity: warning
-- Why: Such a link may work on the author's machine, but not for a visitor.
-- Mend: Write the address that the target has on the published site.
-- Needs: requests
-- Reads: faulty links
-- Uses: own address
-- Target: {Link}
-- From: {Url}
-- Fix: {Fix}
-- Details: SELECT Kind, Count, Text, MainText, Line, Col, Href FROM LinkDetails WHERE Url = :Url AND Link = :Link
--   UNION ALL SELECT NULL, 1, Text, MainText, Line, Col, Href FROM _NotedLinks WHERE Url = :Url AND Href = :Link
--   UNION ALL SELECT NULL, 1, NULL, '', Line, Col, NULL FROM _PageFlaws
--   WHERE Url = :Url AND Kind IN ('undefined-reference', 'empty-link') AND Value = :Link
-- Not on Spark: links with other schemes are not exported
WITH Site AS MATERIALIZED (
    SELECT Base, 'https://' || URL_HOST(Base) || '/' AS Secure, 'http://' || URL_HOST(Base) || '/' AS Plain
    FROM (SELECT RTRIM(Url, '/') || '/' AS Base FROM _FolderAddress)
),
Private AS MATERIALIZED (
    SELECT Url
    FROM (SELECT Url FROM _Addresses WHERE Url GLOB 'http*' UNION ALL SELECT Base FROM Site)
    WHERE Url REGEXP '(?ix) ^https?:// (
          ([^/:]+[.])?localhost | [^/:]+[.](local|internal|lan|home[.]arpa)
        | (0|10|127)([.]\d+){3} | (192[.]168|169[.]254|172[.](1[6-9]|2\d|3[01]))([.]\d+){2}
        | \[(::1?|f[cd][0-9a-f]{2}:[0-9a-f:]*|fe80:[0-9a-f:]*)\] ) [.]? (:\d+)? /'
),
Suspects AS MATERIALIZED (
    SELECT Url AS Address, 'a private host' AS Problem, NULL AS Fix FROM Private
    UNION ALL
    SELECT Url, 'a misspelt scheme', REPLACE(SUBSTR(Url, INSTR(Url, '//') + 2), '//', '://')
    FROM _Addresses
    WHERE Url GLOB 'http*://http//*' OR Url GLOB 'http*://https//*'
    UNION ALL
    SELECT Url, 'outside --base-url, though its path exists inside', Base || Path
    FROM (
        SELECT Url, Base, SUBSTR(Url, LENGTH(IIF(Url GLOB 'https*', Secure, Plain)) + 1) AS Path
        FROM Site, _Addresses
        WHERE INSTR(Url, Secure) = 1 OR INSTR(Url, Plain) = 1
    )
    WHERE EXISTS (SELECT 1 FROM Resources WHERE Status = 200 AND Resources.Url IN (
        Path, Path || 'index.html', Path || '/index.html', Path || 'index.htm', Path || '.html'))
),
Others AS MATERIALIZED (
    SELECT Url, Href, LOWER(SUBSTR(Href, 1, INSTR(Href, ':') - 1)) AS Scheme,
           SUBSTR(Href, INSTR(Href, ':') + 1) AS Rest
    FROM _NotedLinks
),
OtherSuspects AS (
    SELECT Url, Href, Scheme, Rest,
           CASE WHEN Scheme = 'file' OR Href REGEXP '^[A-Za-z]:([\\/]|%5[Cc])'
                    THEN 'a file on the author''s machine'
                WHEN Scheme = 'localhost' THEN 'a private host'
                -- A link for sharing has a body, and leaves the address to the visitor.
                WHEN Scheme = 'mailto' AND NOT Rest REGEXP '(?i)@|%40|[?&]body='
                    THEN 'mailto: without an address'
                WHEN Scheme NOT IN ('http', 'https', 'mailto') AND Scheme REGEXP '(?x) ^(
                        h[htps]{1,6} | t[htps]{2,4} | .https? | https?. | h.tps? | ht.ps? | htt.s?
                      | e?-?mail | e?mail[-_.]?to+ | m[ail]{1,4}to | mail[to]{1,3} )$'
                    THEN 'a misspelt scheme'
           END AS Problem
    FROM Others
)
SELECT Url, Link, Problem, Fix
FROM Suspects
CROSS JOIN LinkDetails -- CROSS: start from the few suspects
    ON Target = COALESCE((SELECT Target FROM _RedirectEnds WHERE Link = Address), Address) AND Link = Address
CROSS JOIN Site
WHERE CASE WHEN Problem = 'a private host' THEN COALESCE(Base, Url) NOT IN Private
           -- Written in full, a link to the host's own start page is meant to leave the site.
           ELSE Fix IS NOT Base OR Href NOT GLOB '*//*' END
UNION
SELECT Url, Href, Problem,
       IIF(Problem = 'a misspelt scheme', IIF(Scheme GLOB '*m*', 'mailto:', 'https:') || Rest, NULL)
FROM OtherSuspects
WHERE Problem IS NOT NULL
UNION
SELECT Url, Value, IIF(Kind = 'empty-link', 'a link without an address', 'a reference that is not defined'), NULL
FROM _PageFlaws
WHERE Kind IN ('undefined-reference', 'empty-link')
ORDER BY 1, 2
