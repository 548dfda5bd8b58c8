"""PostgreSQL's own wall between organisations, behind that of `tenancy`.

It stops a query that forgets its organisation. It does not stop hostile SQL, which could name any.
"""
