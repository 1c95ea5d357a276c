-- 300,000 rows, each with a nested JSON document of about 1 KB.
SET @rows = ROUND(300000 * @scale);
SET time_zone = '+00:00', sql_log_bin = 0, cte_max_recursion_depth = 100000000, group_concat_max_len = 1000000;
CREATE DATABASE bench CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci;
USE bench;

CREATE TABLE seq (n INT PRIMARY KEY);
INSERT INTO seq WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < GREATEST(999, @rows - 1)) SELECT n FROM s;

CREATE TABLE documents (id BIGINT PRIMARY KEY, body JSON NOT NULL);

CREATE PROCEDURE add_documents(first_id BIGINT, how_many INT)
  INSERT INTO documents
  SELECT id, JSON_OBJECT(
    'version', 1, 'trace', SHA2(id, 256), 'paid', id % 3 = 0, 'coupon', NULL,
    'customer', JSON_OBJECT('id', CRC32(id) % 500000, 'city', ELT(1 + id % 3, 'São Paulo', 'Oslo', 'Pune'), 'note', 'ring "twice"'),
    'items', (SELECT JSON_ARRAYAGG(JSON_OBJECT('sku', CONCAT('sku-', CRC32(id * 10 + n) % 20000), 'quantity', 1 + (id + n) % 9,
                                               'price', CRC32(id + n) % 99900 / 1e2, 'tags', JSON_ARRAY('new', 'boxed')))
              FROM seq WHERE n < 10))
  FROM (SELECT first_id + n AS id FROM seq WHERE n < how_many LIMIT 100000000) AS ids;

CALL add_documents(1, @rows);
ANALYZE TABLE documents;
