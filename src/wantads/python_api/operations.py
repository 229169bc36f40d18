"""Two names that are defined in lower packages."""

from wantads.core.id_checks import checked_id as checked_id
from wantads.sites.site_storage import LOCAL_URL as LOCAL_URL
