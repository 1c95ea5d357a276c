-- Tables swap names, leave the database and come back, and differ only in letter case.
-- phase: before
CREATE TABLE a (id INT PRIMARY KEY, x INT);
CREATE TABLE b (k CHAR(1) PRIMARY KEY);
CREATE TABLE A (z INT);
INSERT INTO a VALUES (1,1);
INSERT INTO b VALUES ('b');
INSERT INTO A VALUES (5);
-- phase: after
RENAME TABLE a TO t, b TO a, t TO b;
INSERT INTO a VALUES ('c');
CREATE DATABASE IF NOT EXISTS elsewhere;
DROP TABLE IF EXISTS elsewhere.o;
RENAME TABLE b TO elsewhere.o;
INSERT INTO elsewhere.o VALUES (2,2);
RENAME TABLE elsewhere.o TO b;
INSERT INTO b VALUES (3,3);
DROP TABLE A;
CREATE TABLE A (z INT);
DROP TABLE A;
CREATE TABLE A (y DATE);
TRUNCATE a;
INSERT INTO a VALUES ('d');
