-- 200,000 rows of 200 columns: integers, decimals, text, doubles and times.
SET @rows = ROUND(200000 * @scale);
SET time_zone = '+00:00', sql_log_bin = 0, cte_max_recursion_depth = 100000000, group_concat_max_len = 1000000;
CREATE DATABASE bench CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci;
USE bench;

CREATE TABLE seq (n INT PRIMARY KEY);
INSERT INTO seq WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < GREATEST(999, @rows - 1)) SELECT n FROM s;

SELECT CONCAT('CREATE TABLE wide (id BIGINT PRIMARY KEY, ',
              GROUP_CONCAT('c', n, ' ', ELT(1 + n % 5, 'INT', 'DECIMAL(12,2)', 'VARCHAR(20)', 'DOUBLE', 'DATETIME') ORDER BY n), ')'),
       CONCAT('INSERT INTO wide SELECT id, ',
              GROUP_CONCAT(REPLACE(ELT(1 + n % 5, '# % 1000', '# % 1000000 / 100', 'CONCAT("item ", # % 5000)', '# / 7e0',
                                       'FROM_UNIXTIME(1735689600 + # % 30000000)'),
                                   '#', CONCAT('(h * ', 2 * n + 1, ' DIV ', n + 7, ')')) ORDER BY n),
              ' FROM (SELECT ? + n AS id, CRC32(SHA2(? + n, 256)) AS h FROM seq WHERE n < ? LIMIT 100000000) AS dice')
INTO @create_wide, @fill_wide FROM seq WHERE n BETWEEN 1 AND 199;

PREPARE create_wide FROM @create_wide;
EXECUTE create_wide;
PREPARE fill_wide FROM @fill_wide;
SET @first = 1, @count = CAST(@rows AS SIGNED);
EXECUTE fill_wide USING @first, @first, @count;
ANALYZE TABLE wide;
