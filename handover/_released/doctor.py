"""`handover.doctor`."""

from handover.service.doctor.finding import FIX as FIX
