-- 2 million rows whose keys are random text in the form of a UUID.
SET @rows = ROUND(2000000 * @scale);
SET time_zone = '+00:00', sql_log_bin = 0, cte_max_recursion_depth = 100000000, group_concat_max_len = 1000000;
CREATE DATABASE bench CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci;
USE bench;

CREATE TABLE seq (n INT PRIMARY KEY);
INSERT INTO seq WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < GREATEST(999, @rows - 1)) SELECT n FROM s;

CREATE TABLE accounts (
  id CHAR(36) PRIMARY KEY,
  email VARCHAR(100) NOT NULL,
  balance DECIMAL(12,2) NOT NULL,
  opened_at DATETIME NOT NULL
);

CREATE PROCEDURE add_accounts(first_number BIGINT, how_many INT)
  INSERT INTO accounts
  SELECT BIN_TO_UUID(UNHEX(LEFT(SHA2(first_number + n, 256), 32))) AS id, CONCAT('user', first_number + n, '@example.com'),
         CRC32(first_number + n) % 1000000 / 100, FROM_UNIXTIME(1735689600 + (first_number + n) * 10)
  FROM seq WHERE n < how_many ORDER BY id;

CALL add_accounts(1, @rows);
ANALYZE TABLE accounts;
