"""The store on a PostgreSQL server, which is the same as that of `hosts/postgres`."""
