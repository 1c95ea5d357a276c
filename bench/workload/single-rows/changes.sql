-- 500,000 transactions of one row each. Every second one updates the same row. It prints the rows changed.
USE bench;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t, counter BIGINT DEFAULT 0;
  DECLARE top BIGINT DEFAULT (SELECT COUNT(*) FROM counters);
  WHILE t < 500000 * @scale DO
    SET counter = IF(t % 2 = 0, 1, 1 + CRC32(t) % top);
    UPDATE counters SET hits = hits + 1 WHERE id = counter;
    SET t = t + 1;
  END WHILE;
  SELECT t AS rows_changed;
END//
DELIMITER ;

CALL churn();
