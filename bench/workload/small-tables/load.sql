-- 1,000 tables of 100 rows each.
SET @rows = 100;
SET time_zone = '+00:00', sql_log_bin = 0, cte_max_recursion_depth = 100000000, group_concat_max_len = 1000000;
CREATE DATABASE bench CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci;
USE bench;

CREATE TABLE seq (n INT PRIMARY KEY);
INSERT INTO seq WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < GREATEST(999, @rows - 1)) SELECT n FROM s;

DELIMITER //
CREATE PROCEDURE run(statement TEXT)
BEGIN
  SET @statement = statement;
  PREPARE prepared FROM @statement;
  EXECUTE prepared;
END//

CREATE PROCEDURE fill()
BEGIN
  DECLARE t INT DEFAULT 0;
  WHILE t < 1000 * @scale DO
    CALL run(CONCAT('CREATE TABLE tenant', t, ' (id BIGINT PRIMARY KEY, name VARCHAR(50), amount DECIMAL(10,2), seen_at DATETIME)'));
    CALL run(CONCAT('INSERT INTO tenant', t, ' SELECT n, CONCAT("name ", n), CRC32(n + ', t, ') % 10000 / 100,',
                    ' FROM_UNIXTIME(1735689600 + n) FROM seq WHERE n < @rows'));
    SET t = t + 1;
  END WHILE;
END//
DELIMITER ;

CALL fill();
