-- For psql 15 or later, as a superuser, with CHECKREIN_DATABASE_PASSWORD in the environment.
\set ON_ERROR_STOP on
\getenv password CHECKREIN_DATABASE_PASSWORD
CREATE ROLE checkrein LOGIN NOSUPERUSER NOBYPASSRLS PASSWORD :'password';
CREATE DATABASE checkrein OWNER checkrein ENCODING 'UTF8' TEMPLATE template0;
REVOKE ALL ON DATABASE checkrein FROM PUBLIC;
