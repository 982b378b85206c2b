-- Which JSON-LD blocks do not parse, or have no @type?
-- Audit: JSON-LD {Problem}
-- Severity: warning
-- Why: Search engines silently ignore such a block, and the page loses its rich result.
-- Mend: Write the block with a JSON library rather than a template, and give each item a @type.
-- Needs: requests, current format
-- Details: SELECT Line, Col FROM _PageFlaws WHERE Url = :Url AND Kind = 'malformed-json-ld' AND Value = :Value
-- Not on Spark: it uses SQLite's functions
--
-- A block is one item, a list of items, or a @graph of them. Value is its beginning.
WITH RECURSIVE Blocks AS MATERIALIZED (
    SELECT Url, Value, JSON_VALID(Value) AS Parses FROM _PageMeta WHERE Name = 'json-ld'
),
Items (Url, Item) AS (
    SELECT Url, JSON(Value) FROM Blocks WHERE Parses
    UNION ALL
    SELECT Url, IIF(Member.type IN ('object', 'array'), Member.value, 'null')
    FROM Items, JSON_EACH(Item) AS Member
    WHERE JSON_TYPE(Item) = 'array' OR Member.key = '@graph'
)
SELECT Url, 'does not parse' AS Problem, SUBSTR(TRIM(Value, CHAR(9, 10, 13, 32)), 1, 200) AS Value
FROM Blocks
WHERE NOT Parses
UNION
SELECT Url, 'has no @type', SUBSTR(Item, 1, 200)
FROM Items
WHERE JSON_TYPE(Item) <> 'array' AND Item -> '$."@graph"' IS NULL
  AND COALESCE(Item ->> '$."@type"', '') IN ('', '[]')
  -- An item with only an @id refers to one that is described elsewhere.
  AND NOT (Item -> '$."@id"' IS NOT NULL AND JSON_REMOVE(Item, '$."@id"', '$."@context"') = '{}')
ORDER BY 1, 2, 3
