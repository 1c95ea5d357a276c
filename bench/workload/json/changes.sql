-- 2,000 transactions, each of 50 inserts and up to 50 updates inside documents. It prints the rows changed.
USE bench;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t, changed BIGINT DEFAULT 0;
  DECLARE top BIGINT DEFAULT (SELECT COUNT(*) FROM documents);
  WHILE t < 2000 * @scale DO
    START TRANSACTION;
    CALL add_documents(top + 1, 50);
    SET top = top + 50, changed = changed + 50;
    UPDATE seq STRAIGHT_JOIN documents ON id = CAST(1 + CRC32(CONCAT('u', t, '.', n)) % top AS SIGNED)
      SET body = JSON_SET(body, '$.version', t + 2) WHERE n < 50;
    SET changed = changed + ROW_COUNT();
    COMMIT;
    SET t = t + 1;
  END WHILE;
  SELECT changed AS rows_changed;
END//
DELIMITER ;

CALL churn();
