SELECT FROM pg_database
WHERE datname = current_database() AND pg_get_userbyid(datdba) = current_user
