-- 100,000 customers, and a million orders that follow them by ON DELETE and ON UPDATE CASCADE.
SET @rows = ROUND(100000 * @scale);
SET sql_log_bin = 0, cte_max_recursion_depth = 100000000;
CREATE DATABASE bench;
USE bench;

CREATE TABLE shop_customers (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL);
CREATE TABLE shop_orders (
  id BIGINT PRIMARY KEY,
  customer_id BIGINT NOT NULL,
  amount DECIMAL(10,2) NOT NULL,
  note VARCHAR(40) NOT NULL,
  FOREIGN KEY (customer_id) REFERENCES shop_customers (id) ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO shop_customers WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < @rows)
  SELECT n, CONCAT('customer ', CRC32(n)) FROM s;
INSERT INTO shop_orders WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 10 * @rows)
  SELECT n, 1 + CRC32(n) % CAST(@rows AS UNSIGNED), CRC32(-n) % 99900 / 100, CONCAT('ref ', CRC32(n * 7)) FROM s;
ANALYZE TABLE shop_customers, shop_orders;
