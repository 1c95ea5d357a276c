-- 2,000 rows, each with a BLOB of 256 KiB that does not compress and a JSON document of about 100 KB.
SET @rows = ROUND(2000 * @scale);
SET sql_log_bin = 0, cte_max_recursion_depth = 100000000, group_concat_max_len = 1000000;
CREATE DATABASE bench;
USE bench;

CREATE TABLE seq (n INT PRIMARY KEY);
INSERT INTO seq WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < GREATEST(1999, @rows - 1)) SELECT n FROM s;

CREATE TABLE files (id BIGINT PRIMARY KEY, version INT NOT NULL, content LONGBLOB NOT NULL, outline JSON NOT NULL);
INSERT INTO files
  SELECT row_.n + 1, 1, AES_ENCRYPT(@noise := COALESCE(@noise, (
           SELECT UNHEX(GROUP_CONCAT(SHA2(n, 512), SHA2(-n, 512) SEPARATOR '')) FROM seq WHERE n < 2000)), row_.n),
         (SELECT JSON_ARRAYAGG(JSON_OBJECT('page', n, 'title', CONCAT('section ', CRC32(n + row_.n)), 'words', (n * row_.n) % 700))
          FROM seq WHERE n < 2000)
  FROM seq AS row_ WHERE row_.n < @rows;
ANALYZE TABLE files;
