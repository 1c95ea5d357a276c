-- Ten transactions for each table, each of 10 updates. It prints the rows changed.
USE bench;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t, changed BIGINT DEFAULT 0;
  WHILE t < 10000 * @scale DO
    START TRANSACTION;
    CALL run(CONCAT('UPDATE tenant', t DIV 10, ' SET amount = amount + 1 WHERE id % 10 = ', t % 10));
    SET changed = changed + ROW_COUNT();
    COMMIT;
    SET t = t + 1;
  END WHILE;
  SELECT changed AS rows_changed;
END//
DELIMITER ;

CALL churn();
