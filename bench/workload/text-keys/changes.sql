-- 5,000 transactions, each of 50 inserts, up to 40 updates and up to 10 deletes. It prints the rows changed.
USE bench;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t, changed BIGINT DEFAULT 0;
  DECLARE top BIGINT DEFAULT (SELECT COUNT(*) FROM accounts);
  WHILE t < 5000 * @scale DO
    START TRANSACTION;
    CALL add_accounts(top + 1, 50);
    SET top = top + 50, changed = changed + 50;
    UPDATE seq STRAIGHT_JOIN accounts
      ON id = CONVERT(BIN_TO_UUID(UNHEX(LEFT(SHA2(1 + CRC32(CONCAT('u', t, '.', n)) % top, 256), 32))) USING utf8mb4)
      SET balance = balance + 1 WHERE n < 40;
    SET changed = changed + ROW_COUNT();
    DELETE accounts FROM seq STRAIGHT_JOIN accounts
      ON id = CONVERT(BIN_TO_UUID(UNHEX(LEFT(SHA2(1 + CRC32(CONCAT('d', t, '.', n)) % top, 256), 32))) USING utf8mb4)
      WHERE n < 10;
    SET changed = changed + ROW_COUNT();
    COMMIT;
    SET t = t + 1;
  END WHILE;
  SELECT changed AS rows_changed;
END//
DELIMITER ;

CALL churn();
