-- 200,000 counters.
SET @rows = ROUND(200000 * @scale);
SET sql_log_bin = 0, cte_max_recursion_depth = 100000000;
CREATE DATABASE bench;
USE bench;

CREATE TABLE counters (id BIGINT PRIMARY KEY, hits BIGINT NOT NULL, label VARCHAR(40) NOT NULL);
INSERT INTO counters WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < @rows)
  SELECT n, 0, CONCAT('page-', CRC32(n)) FROM s;
ANALYZE TABLE counters;
