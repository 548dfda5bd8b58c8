from bundles.models.delivery import Assignment, Bundle
from bundles.models.keys import Root, SigningKey

__all__ = ["Assignment", "Bundle", "Root", "SigningKey"]
