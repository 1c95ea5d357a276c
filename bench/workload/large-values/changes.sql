-- Half of the rows get a new version, in one transaction. It prints the rows changed.
USE bench;
UPDATE files SET version = version + 1 WHERE id % 2 = 0;
SELECT ROW_COUNT() AS rows_changed;
