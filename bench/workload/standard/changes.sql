-- Standard change load on bench.orders, after load.sql: 20,000 transactions,
-- each of 50 inserts, up to 40 updates and up to 10 deletes. Updates and deletes pick rows all over the table,
-- which is the hard case for a writer that has to find the old row. It prints the rows changed.
SET @transactions = ROUND(20000 * @scale);
SET time_zone = '+00:00';
USE bench;
DROP PROCEDURE IF EXISTS churn;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t INT DEFAULT 0;
  DECLARE top, changed BIGINT DEFAULT 0;
  SELECT MAX(id) INTO top FROM orders;
  WHILE t < @transactions DO
    START TRANSACTION;
    CALL add_orders(top + 1, 50);
    SET top = top + 50, changed = changed + 50;
    UPDATE seq STRAIGHT_JOIN orders ON id = CAST(1 + CRC32(CONCAT('u', top, '.', n)) % top AS SIGNED)
      SET status = 1 + (status + 0) % 5, quantity = 1 + quantity % 9 WHERE n < 40;
    SET changed = changed + ROW_COUNT();
    DELETE orders FROM seq STRAIGHT_JOIN orders ON id = CAST(1 + CRC32(CONCAT('d', top, '.', n)) % top AS SIGNED) WHERE n < 10;
    SET changed = changed + ROW_COUNT();
    COMMIT;
    SET t = t + 1;
  END WHILE;
  SELECT changed AS rows_changed;
END//
DELIMITER ;

CALL churn();
