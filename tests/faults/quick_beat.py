"""The real settings, for a beat that catches up every second instead of every minute."""

from controlplane.settings import *  # noqa: F403
from controlplane.settings import CELERY_BEAT_SCHEDULE

CELERY_BEAT_SCHEDULE["catch-up-rollups"]["schedule"] = 1
