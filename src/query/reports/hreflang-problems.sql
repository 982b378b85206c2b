-- Which hreflang links will search engines ignore?
-- Audit: hreflang {Problem}: {Value}
-- Severity: warning
-- Why: Search engines send readers to their language only if the code is valid and both pages name each other.
-- Mend: Write a language and then a region, as in en-GB, and list the whole address of every translation, its own too, in each page's head.
-- Needs: requests, current format
-- Uses: other hosts, named pages
-- Rests on: target, indexable page
-- Details: SELECT Line, Col FROM _PageFlaws WHERE Url = :Url AND Kind GLOB '*hreflang*' AND Value = :Value
-- Not on Spark: it uses SQLite's functions
--
-- A code is x-default, or a language (ISO 639-1), then maybe a script and a region (ISO 3166-1, or
-- three digits). Few languages on the web have only a three-letter code, and the usual ones are here.
WITH Codes (Languages, Regions) AS (
    VALUES (' aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs
             cu cv cy da de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha
             he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu iw ja jv ka kg ki kj kk kl km
             kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na
             nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc
             sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt
             tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu ast ceb ckb fil fur gsw haw hmn
             hsb kab kok mai nds sco szl yue ',
            ' ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bl bm bn
             bo bq br bs bt bv bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz
             de dj dk dm do dz ec ee eg eh er es et fi fj fk fm fo fr ga gb gd ge gf gg gh gi gl
             gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht hu id ie il im in io iq ir is it je jm
             jo jp ke kg kh ki km kn kp kr kw ky kz la lb lc li lk lr ls lt lu lv ly ma mc md me
             mf mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na nc ne nf ng ni nl no np
             nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd
             se sg sh si sj sk sl sm sn so sr ss st sv sx sy sz tc td tf tg th tj tk tl tm tn to
             tr tt tv tw tz ua ug um us uy uz va vc ve vg vi vn vu wf ws xk ye yt za zm zw ')
),
Alternates AS MATERIALIZED (
    SELECT Url, SUBSTR(Name, 10) AS Code, Value AS Link,
           (SELECT Target FROM LinkDetails WHERE Url = _PageMeta.Url AND Link = Value) AS Target
    FROM _PageMeta
    WHERE Name GLOB 'hreflang:*'
),
-- A page may name its translations in its markup, in its headers or in a sitemap.
Named AS MATERIALIZED (
    SELECT Url, Target FROM Alternates WHERE Target NOT NULL UNION SELECT Url, Translation FROM _SitemapTranslations
),
Indexable AS (SELECT Url FROM Pages WHERE Indexable),
Invalid AS MATERIALIZED (
    SELECT Code
    FROM (SELECT DISTINCT Code, LOWER(Code) AS Low FROM Alternates), Codes
    WHERE Low <> 'x-default' AND NOT (
        Low REGEXP '^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?$'
        AND INSTR(REPLACE(Languages, CHAR(10), ' '), ' ' || RTRIM(SUBSTR(Low, 1, 3), '-') || ' ')
        AND (Low NOT GLOB '*-??' OR INSTR(Regions, SUBSTR(Low, -2))))
)
SELECT Url, 'invalid code' AS Problem, Code AS Value FROM Alternates WHERE Code IN Invalid
UNION
SELECT Alternates.Url, 'broken target', Link
FROM Alternates
LEFT JOIN Resources ON Resources.Url = Target
WHERE Target IS NULL OR Broken
UNION
SELECT Url, IIF(Kind = 'relative-hreflang', 'relative address', 'outside the head'), Value
FROM _PageFlaws
WHERE Kind IN ('relative-hreflang', 'hreflang-outside-head') AND Url NOT IN _ErrorPages
UNION
-- The rest are no faults of a page that is not indexable itself, such as a copy.
SELECT Url, 'noindex target', Target
FROM Named
WHERE Url IN Indexable AND Target IN (SELECT Url FROM _NotIndexable WHERE Problem = 'noindex')
UNION
-- Only a page that was read can be judged.
SELECT Url, 'no link back', Target
FROM (SELECT Url, Target FROM Named EXCEPT SELECT Target, Url FROM Named)
WHERE Url IN Indexable AND Target IN (SELECT Url FROM Pages)
UNION
-- On a copy of the site at another address, no link names the page or any other that was read.
SELECT Url, 'no self-reference', Url
FROM Named
WHERE Url IN Indexable
GROUP BY Url
HAVING NOT MAX(Target = Url)
   AND (MAX(Target IN (SELECT Url FROM Pages)) OR (SELECT Url FROM _FolderAddress) NOT NULL
        OR Url IN (SELECT Url FROM Pages WHERE Canonical = Url))
ORDER BY 1, 2, 3
