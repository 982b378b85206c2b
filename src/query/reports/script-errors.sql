-- What went wrong while a browser loaded each page?
-- Needs: rendering
-- Not on Spark: script errors are not exported
SELECT Url, Message
FROM _ScriptErrors
ORDER BY 1, 2
