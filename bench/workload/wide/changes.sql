-- 2,000 transactions, each of up to 45 updates and 5 deletes all over the table. It prints the rows changed.
USE bench;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t, changed BIGINT DEFAULT 0;
  DECLARE top BIGINT DEFAULT (SELECT COUNT(*) FROM wide);
  WHILE t < 2000 * @scale DO
    START TRANSACTION;
    UPDATE seq STRAIGHT_JOIN wide ON id = CAST(1 + CRC32(CONCAT('u', t, '.', n)) % top AS SIGNED)
      SET c5 = c5 + 1, c2 = CONCAT('edit ', t) WHERE n < 45;
    SET changed = changed + ROW_COUNT();
    DELETE wide FROM seq STRAIGHT_JOIN wide ON id = CAST(1 + CRC32(CONCAT('d', t, '.', n)) % top AS SIGNED) WHERE n < 5;
    SET changed = changed + ROW_COUNT();
    COMMIT;
    SET t = t + 1;
  END WHILE;
  SELECT changed AS rows_changed;
END//
DELIMITER ;

CALL churn();
