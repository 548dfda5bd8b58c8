from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError
from filelock import FileLock

from bundles.keys import check_keys_open
from bundles.resealing import reseal_all
from bundles.sealing import label_of_key
from controlplane import environment, startup
from controlplane.key_file import KeyFile, read_key


class Command(BaseCommand):
    help = "Encrypt the signing keys with a new key. If it is interrupted, run it again."

    def handle(self, **options: Any) -> None:
        startup.migrate()
        try:
            check_keys_open()
            if settings.NEXT_KEY_ENCRYPTION_KEY:
                self._to_variable()
            elif file := settings.KEY_ENCRYPTION_KEY_FILE:
                with FileLock(file.path.with_suffix(".lock"), mode=0o600):
                    self._to_file(file)
            else:
                raise CommandError(
                    "The key comes from CHECKREIN_KEY_ENCRYPTION_KEY. Make a new one with `openssl "
                    "rand -hex 32`, restart every server and worker with it in "
                    "CHECKREIN_NEXT_KEY_ENCRYPTION_KEY, and run this again with both variables."
                )
        except (ImproperlyConfigured, OSError) as error:
            raise CommandError(str(error)) from error

    def _to_variable(self) -> None:
        if settings.NEXT_KEY_ENCRYPTION_KEY == settings.KEY_ENCRYPTION_KEY:
            raise CommandError("CHECKREIN_NEXT_KEY_ENCRYPTION_KEY holds the present key.")
        self._reseal(settings.NEXT_KEY_ENCRYPTION_KEY)
        self.stdout.write(
            "Now move that key to CHECKREIN_KEY_ENCRYPTION_KEY, unset "
            "CHECKREIN_NEXT_KEY_ENCRYPTION_KEY, and restart every server and worker.\n"
            "Backups made before now need the old key. Keep it for as long as you keep them."
        )

    def _to_file(self, file: KeyFile) -> None:
        # The new key is on disk before the database needs it. One that a crash left is used again.
        new = environment.stored_secret(file.next)
        file.flush_folder()
        self._reseal(new)
        retired = file.promote_next(retired_as=label_of_key(read_key(file.path)))
        self.stdout.write(
            f"Back up {file.path}. Running servers need no restart.\n"
            f"Backups made before now need the old key, which is in {retired}. "
            "Move it to where you keep keys, for as long as you keep those backups."
        )

    def _reseal(self, new: str) -> None:
        label = label_of_key(new)
        count = reseal_all(label=label)
        self.stdout.write(f"The signing keys are under the key labelled {label} ({count} changed).")
